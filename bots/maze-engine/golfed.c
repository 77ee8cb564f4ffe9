#include<stdio.h>
#include<stdlib.h>
#include<string.h>
#define C(w)(!strcmp(l,#w"\n")|*l==*#w&l[1]<11)
char m[1<<25],l[99];int w,n,p,t,s,i,d;
int A(int y,int x){x+=p%w;y=(y+p/w)*w+x;return x<0|x>w-2|y<0|y>=n?63:m[y];}
int main(int c,char**v){n=fread(m,1,1<<25,fopen(v[c-1],"r"));w=strcspn(m,"\n")+1;
for(srand(atoi(getenv("REFEREE_SEED")));m[p=rand()%n]-32;);
for(;!t|A(-1,-1)!=63&A(1,1)!=63;s++){for(i=0;i<12;i++)putchar(i%4>2?10:i-5?A(i/4-1,i%4-1):64);
puts(".");fflush(0);if(!fgets(l,99,stdin))return 0;
i=C(south)-C(north);d=C(east)-C(west);if(A(i,d)<36)p+=i*w+d;t|=m[p]==35;}
printf("finished\n%d\n",s);}
